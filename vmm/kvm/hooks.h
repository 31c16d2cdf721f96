/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that the run loop calls around each KVM_RUN, in the order in which they were added. */
#ifndef KVM_HOOKS_H
#define KVM_HOOKS_H

#include <assert.h>
#include <stddef.h>

#define MAX_HOOKS 4

/* Called on the thread of the vCPU with that number. */
typedef void hook_fn(void *context, unsigned int vcpu);

struct hooks {
	size_t count;
	struct {
		hook_fn *call;
		void *context;
	} hook[MAX_HOOKS];
};

static inline void hooks_add(struct hooks *hooks, hook_fn *call, void *context)
{
	assert(hooks->count < MAX_HOOKS);
	hooks->hook[hooks->count].call = call;
	hooks->hook[hooks->count++].context = context;
}

static inline void hooks_call(const struct hooks *hooks, unsigned int vcpu)
{
	for (size_t i = 0; i < hooks->count; i++)
		hooks->hook[i].call(hooks->hook[i].context, vcpu);
}

#endif
