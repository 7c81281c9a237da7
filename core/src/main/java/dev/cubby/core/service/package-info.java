/** Named ports in sandboxes: what they lead to, the commands behind them, and their URLs. */
@NullMarked
package dev.cubby.core.service;

import org.jspecify.annotations.NullMarked;
