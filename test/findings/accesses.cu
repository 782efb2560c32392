// Reads and writes through every kind of path. "expect:" names the check.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

struct Point {
  int x, y;
  __host__ __device__ void move(int by) { x += by; }
  __host__ __device__ static int dimensions() { return 2; }
};
__device__ int count;
__device__ Point points[4];
__constant__ char name[8];
__shared__ int tile[4];
template <class T> __device__ T slot;

int direct(int other) {
  std::tie(count, other) = std::make_pair(1, 2); // expect: host-address
  count++;                     // expect: host-write
  (*points).y = 1;             // expect: host-write
  tile[0] = 1;                 // expect: host-write
  points[1].move(2);           // expect: host-write
  auto [x, y] = points[2];     // expect: host-read
  return x + y + points[0].dimensions();
}

static void store(int *where) { *where = 1; }
static int *same(int *pointer) { return pointer; }
struct Keeper {
  int &kept;
  Keeper(int &kept) : kept(kept) {}
  ~Keeper() { ++kept; }
};

int indirect(int *host) {
  store(&count);               // expect: host-write
  *same(&count) = 2;           // expect: host-write
  *same(host) = 2;
  auto &[x, y] = points[3];    // expect: host-write
  y = x;
  Keeper keeper(count);        // expect: host-write
  std::vector<int *> table;
  table.push_back(&count);     // expect: host-read
  return *table[0];
}

int library() {
  std::pair<int, int> pair(count, 1);         // expect: host-read
  auto copy = std::make_unique<int>(count);   // expect: host-read
  __atomic_fetch_add(&count, 1, 0);           // expect: host-write
  std::printf("%*d %s %p", 1, 2, name, &pair); // expect: host-address
  std::printf("%s at %p", "name", name);
  return std::min(count, 3);                  // expect: host-read
}

template <class T> T once() { return slot<T>; } // expect: host-read
int instantiations() { return once<int>() + once<char>(); }

struct Doubler {
  __host__ __device__ void operator()(int &v) const { v *= count; } // expect: host-read
};
void functor(int *values) { std::for_each(values, values + 2, Doubler()); }

void suppressed() {
  points[0].x = 1; // NOLINT(cuda-symbol-host-write)
  // NOLINTNEXTLINE
  points[0].y = 1;
}

struct Snapshot {
  int value;
  __host__ __device__ Snapshot() : value(count) {}                 // expect: host-read
  __host__ __device__ Snapshot(int by) : value(count + by) {}      // expect: host-read
  __host__ __device__ Snapshot(int a, int b) : value(count + a + b) {}
};
__global__ void takeSnapshot() { Snapshot(1, 2); }

void unnamedCalls() {
  std::vector<Snapshot> snapshots(2);
  snapshots.emplace_back(1);
  char scratch[count];           // expect: host-read
  new (&points[0]) Point{1, 2};  // expect: host-write
  std::ignore = count;
}
