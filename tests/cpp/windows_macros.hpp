// Defines the macros of windows.h that are most often in the way. GCC's library cannot bear them, and would remove
// some, so it comes first.
#include <bits/stdc++.h>

#define max(a, b) (((a) > (b)) ? (a) : (b))
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define ERROR 0
#define IN
#define OUT
