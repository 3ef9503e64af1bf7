/* <linux/kfd_ioctl.h> includes this, which Debian 12 lacks, and needs only the integer types. */
#include <linux/types.h>
