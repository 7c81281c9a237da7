package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LobbyTest {
  @Test
  void aGuestThatHasNotBeenListenedToKeepsItsSeat() throws Exception {
    Lobby lobby = new Lobby();
    List<SocketChannel> guests = new ArrayList<>();
    try (SocketChannel latecomer = SocketChannel.open()) {
      while (guests.size() < Lobby.SEATS) {
        guests.add(SocketChannel.open());
        lobby.enter(guests.getLast());
      }
      lobby.foundSilent(guests.getLast());

      lobby.enter(latecomer);

      assertThat(guests.stream().filter(guest -> !guest.isOpen()))
          .containsExactly(guests.getLast());
    } finally {
      guests.forEach(Wire::close);
    }
  }
}
