typedef double Element;
