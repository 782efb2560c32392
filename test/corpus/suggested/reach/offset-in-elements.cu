// The offset is an element index, where bytes are wanted.
__constant__ double c_mass[4];
__device__ double d_out;
__global__ void look(int i) { d_out = c_mass[i]; }

static void setMass(int species, double mass) {
  cudaMemcpyToSymbol(c_mass, &mass, sizeof mass,
                     species * sizeof(c_mass[0])); // BUG
}

int main() {
  for (int s = 0; s < 4; ++s) setMass(s, s + 1.0);
  look<<<1, 1>>>(2);
  double out = 0;
  cudaMemcpyFromSymbol(&out, d_out, sizeof out);
  return out == 3 ? 0 : 1;
}
