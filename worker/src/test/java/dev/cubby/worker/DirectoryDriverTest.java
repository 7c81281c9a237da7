package dev.cubby.worker;

final class DirectoryDriverTest extends DriverContracts {
  DirectoryDriverTest() {
    super("directory");
  }
}
