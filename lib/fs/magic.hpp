// What statfs(2) gives as the type of a file system.
#pragma once

#include <linux/magic.h>

// The headers of Linux have it only since 5.17.
#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546
#endif
