// Whole folders, as a file helper sends and receives them: entries with relative names, each file
// followed by its content.
#pragma once

#include <dirent.h>

#include "wire.h"

// False for `.` and `..`.
int is_child(const struct dirent *entry);
int by_bytes(const struct dirent **left, const struct dirent **right);

// Depth first, and sorted by bytes within each folder: that lets the server check the names.
void send_folder(const char *root);
// The same, less what matches a pattern of the request, and with only the child that it names.
// The request may also ask for entries without content.
void send_selection(const char *root, struct reader *request);
void receive_folder(const char *root);
// Deletes whatever is there, if anything. A link is deleted, not followed.
void remove_path(const char *root);
