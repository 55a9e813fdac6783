#pragma once
// The tests have a file of this name too, and whoever imports `Cell` must still get this one.
struct Cell { short row, column; };
__device__ inline int area(Cell cell) { return cell.row * cell.column * SCALE; }
