// The arena on Colyseus: rooms of 50 in which all see all. Usage: node server.mjs PORT
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [hz, speed, side] = [30, 5, 100];
const Player = schema({ x: t.float32(), y: t.float32(), heading: t.float32() }, "Player");
const State = schema({ players: t.map(Player) }, "State");
const wrap = (at) => (at < 0 ? at + side : at >= side ? at - side : at);

class Arena extends Room {
  maxClients = 50;
  patchRate = 1000 / hz;
  state = new State();

  onCreate() {
    this.onMessage("move", (client, { dir }) => {
      this.state.players.get(client.sessionId).heading = dir;
    });
    this.setSimulationInterval((milliseconds) => {
      const step = (speed * milliseconds) / 1000;
      this.state.players.forEach((player) => {
        player.x = wrap(player.x + Math.cos(player.heading) * step);
        player.y = wrap(player.y + Math.sin(player.heading) * step);
      });
    }, 1000 / hz);
  }

  onJoin(client) {
    this.state.players.set(client.sessionId, new Player({ x: Math.random() * side, y: Math.random() * side, heading: 0 }));
  }

  onLeave(client) {
    this.state.players.delete(client.sessionId);
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
server.define("arena", Arena);
await server.listen(Number(process.argv[2]), "127.0.0.1");
console.error("listening");
