/* What the ISP's cases are timed beside, on a GPU. */
#ifndef CLI_BENCH_ISP_PEERS_H
#define CLI_BENCH_ISP_PEERS_H

#include "bench/workload.h"

/* Shift, demosaic, gray-world and 4:2:0 in NVIDIA's NPP. Its picture must be near ours. */
extern const peer_kind npp_peer;

/* Copies the input from pinned memory to the device and waits, and does nothing more. */
extern const peer_kind upload_peer;

/* What copy engines make of a stream: the input goes up while as many bytes as the output has
 * come down, with nothing between them and as many frames in flight as the case has. */
extern const peer_kind both_ways_peer;

#endif
