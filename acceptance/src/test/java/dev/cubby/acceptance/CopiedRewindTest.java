package dev.cubby.acceptance;

/** The same with the directory driver. */
@Hurried
class CopiedRewindTest extends RewindTest {}
