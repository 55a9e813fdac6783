#pragma once
typedef double real;
struct Point { real x, y; };
