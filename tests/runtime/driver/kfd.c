/* The driver's requests. One that is not named here succeeds and does nothing. */
#include "driver.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define EVENT_SLOTS 4096
#define PAGE 4096
#define APERTURE_SIZE (1ULL << 32)

static int report_apertures(struct kfd_ioctl_get_process_apertures_new_args *a)
{
	struct kfd_process_device_apertures *gpu = (void *)a->kfd_process_device_apertures_ptr;

	a->num_of_nodes = 1;
	if (!gpu)
		return 0;
	/* The first two lie past the host's addresses, and the third covers those. */
	*gpu = (struct kfd_process_device_apertures){ .lds_base = 1ULL << 48,
						      .scratch_base = 1ULL << 49,
						      .gpuvm_base = 1ULL << 24,
						      .gpuvm_limit = (1ULL << 47) - 1,
						      .gpu_id = GPU_ID };
	gpu->lds_limit = gpu->lds_base + APERTURE_SIZE - 1;
	gpu->scratch_limit = gpu->scratch_base + APERTURE_SIZE - 1;
	return 0;
}

/* The runtime has reserved the addresses already. */
static int allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *a)
{
	static atomic_uint allocations;

	a->handle = (uint64_t)GPU_ID << 32 | ++allocations;
	a->mmap_offset = PAGE;
	if (!a->va_addr || a->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
		return 0;
	return mprotect((void *)a->va_addr, a->size, PROT_READ | PROT_WRITE) ? errno : 0;
}

static int report_version(struct kfd_ioctl_get_version_args *a)
{
	*a = (struct kfd_ioctl_get_version_args){ .major_version = 1, .minor_version = 11 };
	return 0;
}

static int report_clocks(struct kfd_ioctl_get_clock_counters_args *a)
{
	a->system_clock_freq = 1000000000;
	a->system_clock_counter = a->cpu_clock_counter = a->gpu_clock_counter = nanoseconds();
	return 0;
}

static int create_event(struct kfd_ioctl_create_event_args *a)
{
	static atomic_uint events;

	a->event_id = ++events % EVENT_SLOTS;
	a->event_slot_index = a->event_trigger_data = a->event_id;
	return 0;
}

/* There are no interrupts. After a time-out, the runtime looks at its signals again. */
static int wait_for_events(struct kfd_ioctl_wait_events_args *a)
{
	a->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
	usleep(200);
	return 0;
}

/* A negative mode only asks. */
static int set_xnack(struct kfd_ioctl_set_xnack_mode_args *a)
{
	a->xnack_enabled = a->xnack_enabled > 0;
	return 0;
}

int kfd_request(unsigned long request, void *arguments)
{
	struct kfd_ioctl_map_memory_to_gpu_args *mapping = arguments;

	/* Structures grow from release to release, so the size in a request is left aside. */
	switch (_IOC_NR(request)) {
	case _IOC_NR(AMDKFD_IOC_GET_VERSION):
		return report_version(arguments);
	case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
		return report_apertures(arguments);
	case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
		return report_clocks(arguments);
	case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
		return set_xnack(arguments);
	case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
		((struct kfd_ioctl_get_available_memory_args *)arguments)->available = 1ULL << 33;
		return 0;
	case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
		return allocate(arguments);
	case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
	case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU): /* which has the same fields */
		mapping->n_success = mapping->n_devices;
		return 0;
	case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
		return create_event(arguments);
	case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
		return wait_for_events(arguments);
	case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
		return queue_create(arguments);
	case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
		queue_destroy(((struct kfd_ioctl_destroy_queue_args *)arguments)->queue_id);
		return 0;
	default:
		return 0;
	}
}
