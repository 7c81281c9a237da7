package dev.cubby.acceptance;

import org.junit.jupiter.api.Tag;

/** The same with the directory driver. */
@Hurried
@Tag("slow")
class CopiedRewindTest extends RewindTest {}
