// Tells the server which processes run under each command.
#pragma once

void handle_processes(int fd);
