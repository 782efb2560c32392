// nvcc finds the host compiler's <omp.h>. Clang has one only if libomp's
// headers are installed, so this declares the common part of OpenMP's runtime
// interface.
#if __has_include_next(<omp.h>)
#include_next <omp.h>
#elif !defined(CUSYM_OMP_H)
#define CUSYM_OMP_H

extern "C" {
typedef struct {
  void *State;
} omp_lock_t;
typedef struct {
  void *State;
} omp_nest_lock_t;
typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic,
  omp_sched_guided,
  omp_sched_auto
} omp_sched_t;

int omp_get_num_threads(), omp_get_max_threads(), omp_get_thread_num(),
    omp_get_num_procs(), omp_get_thread_limit(), omp_in_parallel(),
    omp_get_dynamic(), omp_get_nested(), omp_get_level(),
    omp_get_active_level(), omp_get_max_active_levels(), omp_in_final(),
    omp_get_num_devices(), omp_get_default_device(), omp_is_initial_device(),
    omp_get_num_teams(), omp_get_team_num(), omp_get_team_size(int),
    omp_get_ancestor_thread_num(int);
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int),
    omp_set_max_active_levels(int), omp_set_default_device(int),
    omp_set_schedule(omp_sched_t, int), omp_get_schedule(omp_sched_t *, int *);
double omp_get_wtime(), omp_get_wtick();
void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *),
    omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
void omp_init_nest_lock(omp_nest_lock_t *),
    omp_destroy_nest_lock(omp_nest_lock_t *),
    omp_set_nest_lock(omp_nest_lock_t *),
    omp_unset_nest_lock(omp_nest_lock_t *);
int omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);
}

#endif
