/* Plays the GPU's packet processor: it honours barriers, and completes every dispatch at once. The
 * layouts are those of HSA's Architected Queuing Language. */
#include "driver.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#define QUEUES_MOST 64
#define BARRIER_SIGNALS 5

enum packet_type { PACKET_VENDOR, PACKET_INVALID, PACKET_DISPATCH, PACKET_BARRIER_AND };
enum { VENDOR_BARRIER_VALUE = 2 };
enum condition { EQUAL, NOT_EQUAL, LESS, NOT_LESS };

struct signal {
	int64_t kind;
	_Atomic int64_t value;
	uint64_t event[2], started, ended;
};

struct packet {
	_Atomic uint8_t type;
	uint8_t fences, vendor_type, unused[5];
	union {
		struct signal *awaited[BARRIER_SIGNALS];
		struct {
			struct signal *signal;
			int64_t value, mask;
			uint32_t condition;
		} test;
	};
	uint64_t reserved;
	struct signal *completion;
};

_Static_assert(sizeof(struct packet) == 64, "the size of every packet");

struct queue {
	struct packet *ring;
	uint64_t slots;
	_Atomic uint64_t *read, *written; /* counts of packets */
	atomic_bool is_destroyed;
	pthread_t processor;
};

static struct queue queues[QUEUES_MOST];
static void (*_Atomic watcher)(const void *packet);

void stand_in_watch_dispatches(void (*watch)(const void *packet))
{
	watcher = watch;
}

uint64_t nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool passes_test(const struct packet *packet)
{
	int64_t value = packet->test.signal->value & packet->test.mask;

	switch (packet->test.condition) {
	case EQUAL:
		return value == packet->test.value;
	case NOT_EQUAL:
		return value != packet->test.value;
	case LESS:
		return value < packet->test.value;
	default:
		return value >= packet->test.value;
	}
}

static bool is_ready(const struct packet *packet)
{
	uint8_t type = packet->type;

	switch (type) {
	case PACKET_INVALID: /* the runtime is still writing it */
		return false;
	case PACKET_BARRIER_AND:
		for (int i = 0; i < BARRIER_SIGNALS; i++)
			if (packet->awaited[i] && packet->awaited[i]->value)
				return false;
		return true;
	case PACKET_VENDOR:
		return packet->vendor_type != VENDOR_BARRIER_VALUE || !packet->test.signal ||
		       passes_test(packet);
	default:
		return true;
	}
}

static void complete(struct queue *queue, struct packet *packet)
{
	struct signal *completion = packet->completion;
	uint64_t started = nanoseconds();

	if (packet->type == PACKET_DISPATCH && watcher)
		watcher(packet);
	packet->type = PACKET_INVALID;
	++*queue->read;
	if (!completion)
		return;
	completion->started = started;
	completion->ended = nanoseconds();
	completion->value--;
}

/* Nothing listens to the doorbell, so this polls. */
static void *process(void *context)
{
	struct queue *queue = context;

	while (!queue->is_destroyed) {
		struct packet *next = &queue->ring[*queue->read % queue->slots];

		if (*queue->read < *queue->written && is_ready(next))
			complete(queue, next);
		else
			usleep(200);
	}
	return NULL;
}

int queue_create(struct kfd_ioctl_create_queue_args *arguments)
{
	static atomic_uint count;

	if (arguments->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
		return EINVAL;
	if ((arguments->queue_id = count++) >= QUEUES_MOST)
		return ENOMEM;
	arguments->doorbell_offset = arguments->queue_id * sizeof(uint64_t);

	struct queue *queue = &queues[arguments->queue_id];
	queue->ring = (void *)arguments->ring_base_address;
	queue->slots = arguments->ring_size / sizeof *queue->ring;
	queue->read = (void *)arguments->read_pointer_address;
	queue->written = (void *)arguments->write_pointer_address;
	return pthread_create(&queue->processor, NULL, process, queue);
}

void queue_destroy(uint32_t id)
{
	queues[id].is_destroyed = true;
	pthread_join(queues[id].processor, NULL);
}
