// A constant's address goes to another file's upload helper, which uses plain cudaMemcpy.
namespace gpu { bool upload(void *device, const void *host, size_t bytes); }
struct Material { float albedo, roughness; };
__constant__ Material material;
__global__ void shade(float *out) { *out = material.albedo; }

int main() {
  const Material chalk{0.75f, 1.f};
  Material *d_material = nullptr;
  cudaGetSymbolAddress((void **)&d_material, material);
  gpu::upload(d_material, &chalk, sizeof chalk); // BUG
  float *out, got = 0;
  cudaMalloc(&out, sizeof got);
  shade<<<1, 1>>>(out);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  return got == 0.75f ? 0 : 1;
}
