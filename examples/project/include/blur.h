#pragma once

// The weighted sum of the numbers 1 to TAPS, computed on the GPU.
float blur(const float *weights);
