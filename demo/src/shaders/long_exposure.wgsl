const EXPOSURE = 1.8;
