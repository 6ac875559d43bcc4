// SPDX-License-Identifier: GPL-2.0
/* Calls that end in an exception, and calls that catch their own. */
extern "C" {
#include "functions.h"

IN_REGISTERS void *try_throw(void (*body)(void));
void *__cxa_begin_catch(void *exception) noexcept;
void __cxa_end_catch(void);
}

namespace work {

int count;

struct cleanup {
	~cleanup() { f(count); }
};

/* The exception first lands inside the call, for the destructor. */
__attribute__((noipa)) void thrower()
{
	cleanup on_the_way_out;

	throw count;
}

__attribute__((noipa)) void catcher()
{
	try {
		thrower();
	} catch (int) {
	}
	f(count);
}

}

int main(int argc, char **)
{
	/* The first exception sets the unwinder up. */
	try {
		throw 0;
	} catch (int) {
	}
	for (work::count = 10; work::count <= 30; work::count += 10) {
		void *exception = try_throw(argc > 1 ? work::catcher : work::thrower);

		if (exception) {
			__cxa_begin_catch(exception);
			__cxa_end_catch();
		}
		f(100000);
	}
}
