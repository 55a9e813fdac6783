#pragma once
#define TWICE(T) twice_##T
template <class T> __device__ T square(T x);
template <class T> struct Sum { T total; __device__ void add(T x); };
__device__ int callback(int x);
__device__ int call_back(int x);
