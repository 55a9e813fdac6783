// The block in `right` must not get this one.
typedef int Element;
