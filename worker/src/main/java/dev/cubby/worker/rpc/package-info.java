/** The calls that the server makes on the worker's socket. */
@NullMarked
package dev.cubby.worker.rpc;

import org.jspecify.annotations.NullMarked;
