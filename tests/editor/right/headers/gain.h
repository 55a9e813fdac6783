struct Gain { float factor; };
