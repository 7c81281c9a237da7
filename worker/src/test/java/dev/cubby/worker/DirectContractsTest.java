package dev.cubby.worker;

final class DirectContractsTest extends LocalContracts {}
