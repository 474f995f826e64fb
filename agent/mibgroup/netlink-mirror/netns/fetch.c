#include <net-snmp/net-snmp-config.h>

#include "fetch.h"

#define IDLE_TIME NETSNMP_MIRROR_SECONDS(10)
#define RETRY_PAUSE NETSNMP_MIRROR_MS(500)
/* A planned reading that keeps failing waits twice as long each time, up to this often. */
#define MOST_DOUBLINGS 6
#define LATER(one, other) ((one) > (other) ? (one) : (other))

typedef netsnmp_mirror_fetch fetch;

static void
read_on_worker(void *context)
{
    fetch          *self = context;

    self->rc = self->type->read(self->owner);
}

/* Returns 0 if the owner has more to do. */
static int
keep(fetch *self)
{
    int             rc = self->type->keep(self->owner, self->rc);

    if (rc == -EINPROGRESS)
        return 0;
    self->is_under_way = 0;
    self->ended = netsnmp_mirror_now();
    if (rc == 0) {
        self->began = self->job.began;
        self->arrived = self->ended;
        self->doublings = 0;
    } else {
        self->not_before = self->ended + self->retry_pause;
        if (self->is_planned)
            netsnmp_mirror_fetch_plan(self, self->ended + (self->retry_pause << self->doublings));
        self->doublings += self->doublings < MOST_DOUBLINGS;
        self->owner->netns->place_has_gone |= rc == -NETSNMP_MIRROR_PLACE_GONE;
        if (self->subject)
            netsnmp_mirror_complain(self->owner->netns, &self->limiter, "cannot read",
                                    self->subject, -rc);
    }
    netsnmp_mirror_progress(self->owner->netns);
    return 1;
}

/* Does what is due, and sets the timer for the next thing that will be. */
static void
advance(void *context)
{
    fetch          *self = context;
    netsnmp_mirror_loop *loop = self->owner->netns->loop;
    uint64_t        now, next;

    if (self->job.pending)
        return;
    if (self->is_under_way && !keep(self)) {
        netsnmp_mirror_timer_set(loop, &self->timer, 0);
        return;
    }
    if (!self->due && !self->type->expire)
        return;
    now = netsnmp_mirror_now();
    next = self->due ? LATER(self->due, self->not_before) :
        LATER(self->last_use, self->ended) + IDLE_TIME;
    if (now < next)
        netsnmp_mirror_timer_set(loop, &self->timer, next - now);
    else if (self->due)
        netsnmp_mirror_fetch_start(self, now);
    else
        self->type->expire(self->owner);
}

int
netsnmp_mirror_fetch_start(fetch *self, uint64_t now)
{
    if (!self->is_under_way && now >= self->not_before) {
        self->is_under_way = 1;
        self->is_planned = self->due != 0;
        self->due = 0;
        netsnmp_mirror_submit(self->owner->netns, &self->job);
    }
    return self->is_under_way;
}

void
netsnmp_mirror_fetch_plan(fetch *self, uint64_t due)
{
    if (self->due && self->due <= due)
        return;
    self->due = LATER(due, 1);
    netsnmp_mirror_timer_set(self->owner->netns->loop, &self->timer, 0);
}

void
netsnmp_mirror_fetch_open(fetch *self, const netsnmp_mirror_fetch_type *type,
                          netsnmp_mirror_follower *owner, const char *subject)
{
    self->type = type;
    self->owner = owner;
    self->subject = subject;
    self->retry_pause = RETRY_PAUSE;
    self->job = NETSNMP_MIRROR_JOB(read_on_worker, advance, self);
    self->timer = NETSNMP_MIRROR_TIMER(advance, self);
}

void
netsnmp_mirror_fetch_close(fetch *self)
{
    netsnmp_mirror_timer_cancel(self->owner->netns->loop, &self->timer);
}
