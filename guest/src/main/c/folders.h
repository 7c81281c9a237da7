// Whole folders, as a file helper sends and receives them: entries with relative names, each file
// followed by its content.
#pragma once

#include <dirent.h>

// False for `.` and `..`.
int is_child(const struct dirent *entry);

// Depth first, and sorted by bytes within each folder: that lets the server check the names.
void send_folder(const char *root);
void receive_folder(const char *root);
