const EXPOSURE = 0.8;
