/* A stand-in for Linux's amdkfd driver and one GPU, to be loaded with LD_PRELOAD. AMD's runtime
 * runs on it unmodified. It opens no device, its device memory is host memory, and it runs no
 * instruction.
 *
 * STAND_IN_TOPOLOGY names a folder that takes the place of the driver's files in sysfs. */
#ifndef DRIVER_H
#define DRIVER_H

#include <linux/kfd_ioctl.h>
#include <stdint.h>

/* As that folder gives it. */
#define GPU_ID 4242

/* Answers a request to the driver. Returns 0 or an errno. */
int kfd_request(unsigned long request, void *arguments);

uint64_t nanoseconds(void);
/* Starts a thread that consumes the queue's packets. Returns 0 or an errno. */
int queue_create(struct kfd_ioctl_create_queue_args *arguments);
void queue_destroy(uint32_t id);

/* For the program: `watch` gets each dispatch packet, before the kernel counts as finished. */
void stand_in_watch_dispatches(void (*watch)(const void *packet));

#endif
