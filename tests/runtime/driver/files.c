/* The calls of the C library and of libdrm by which the runtime would reach the hardware. */
#undef _FORTIFY_SOURCE /* it makes `open` an inline function */
#include "driver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL_TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"
/* Every device is an empty file in memory. Nothing else has these seals, so they mark it. */
#define DEVICE_SEALS (F_SEAL_SEAL | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_WRITE)

/* Of libdrm's struct amdgpu_gpu_info. */
struct gpu_info {
	uint32_t asic, revision, external_revision, family;
	uint64_t flags, engine_khz, memory_khz;
	uint32_t shader_engines, arrays_per_engine, quad_pipes, contexts;
	uint32_t counter_khz;
};

#define FAMILY_VEGA 141

int drmOpenRender(int minor);
int amdgpu_device_initialize(int fd, uint32_t *major_ret, uint32_t *minor_ret, void **device_ret);
int amdgpu_device_deinitialize(void *device);
int amdgpu_device_get_fd(void *device);
const char *amdgpu_get_marketing_name(void *device);
int amdgpu_query_gpu_info(void *device, struct gpu_info *info_ret);

static int open_device(void)
{
	int fd = memfd_create("stand-in", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0 || fcntl(fd, F_ADD_SEALS, DEVICE_SEALS) < 0)
		abort();
	return fd;
}

static bool is_device(int fd)
{
	return fd >= 0 && fcntl(fd, F_GET_SEALS) == DEVICE_SEALS;
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static const char *stand_in_path(const char *path, char room[PATH_MAX])
{
	if (!starts_with(path, REAL_TOPOLOGY))
		return path;
	snprintf(room, PATH_MAX, "%s%s", getenv("STAND_IN_TOPOLOGY"), path + strlen(REAL_TOPOLOGY));
	return room;
}

FILE *fopen(const char *path, const char *mode)
{
	char room[PATH_MAX];

	return fopen64(stand_in_path(path, room), mode);
}

DIR *opendir(const char *path)
{
	char room[PATH_MAX];
	int fd = openat(AT_FDCWD, stand_in_path(path, room), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopendir(fd);
}

int open(const char *path, int flags, ...)
{
	va_list rest;

	if (starts_with(path, "/dev/kfd") || starts_with(path, "/dev/dri/"))
		return open_device();
	va_start(rest, flags);
	mode_t mode =
		flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
	va_end(rest);
	return openat(AT_FDCWD, path, flags, mode);
}

void *mmap(void *address, size_t len, int protection, int flags, int fd, off_t offset)
{
	if (!is_device(fd))
		return mmap64(address, len, protection, flags, fd, offset);
	return mmap64(address, len, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (flags & MAP_FIXED), -1, 0);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list rest;

	va_start(rest, request);
	void *arguments = va_arg(rest, void *);
	va_end(rest);
	if (!is_device(fd))
		return (int)syscall(SYS_ioctl, fd, request, arguments);
	errno = kfd_request(request, arguments);
	return errno ? -1 : 0;
}

int drmOpenRender(int minor)
{
	(void)minor;
	return open_device();
}

/* The handle of a device is a descriptor. */
int amdgpu_device_initialize(int fd, uint32_t *major_ret, uint32_t *minor_ret, void **device_ret)
{
	*major_ret = 3;
	*minor_ret = 57;
	*device_ret = (void *)(intptr_t)dup(fd);
	return 0;
}

int amdgpu_device_get_fd(void *device)
{
	return (int)(intptr_t)device;
}

int amdgpu_device_deinitialize(void *device)
{
	return close(amdgpu_device_get_fd(device));
}

const char *amdgpu_get_marketing_name(void *device)
{
	(void)device;
	return "Stand-in";
}

int amdgpu_query_gpu_info(void *device, struct gpu_info *info_ret)
{
	(void)device;
	*info_ret = (struct gpu_info){ .family = FAMILY_VEGA, .counter_khz = 100000 };
	return 0;
}
