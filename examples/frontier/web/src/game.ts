import { isMessage, type Message } from "@bufbuild/protobuf";
import { type Client, type Picture, Refusal } from "@waystone/client";
import { Effects } from "./draw/effects.js";
import { colours } from "./draw/shapes.js";
import { FelledSchema, SaidSchema, ShootSchema, type Shot, ShotSchema } from "./gen/frontier_pb.js";
import { note, said } from "./hud/log.js";
import { along, heading, type Point, shotLength, waypoint, wilds } from "./land.js";
import { Walker } from "./walker.js";

export type Discovery = "unlocked" | "saved";

/** One login's play: what the player does, and what there is to draw. */
export class Game {
  readonly walker: Walker;
  readonly effects = new Effects();
  /** The waypoints of the wilds that the player has found. */
  stones = new Map<number, Discovery>();
  /** What is on the screen, and so what a shot is judged against. */
  picture: Picture;

  constructor(readonly client: Client) {
    this.walker = new Walker(client);
    this.picture = client.picture();
    this.readStones();
  }

  advance(now: number, milliseconds: number, wanted: number | undefined): void {
    this.walker.advance(milliseconds, wanted);
    this.picture = this.client.picture(now);
    for (const entity of this.picture.entities) if (entity.teleported) this.effects.ring(entity.pos, colours.self, 3);
  }

  /** Draws the shot at once, and leaves it to the shard to say whether it hit. */
  shoot(at: Point | undefined): void {
    const { picture, walker } = this;
    const from = walker.position;
    const angle = (walker.heading = at ? heading(from, at) : walker.heading);
    const others = picture.entities.filter(({ id }) => id !== picture.view.entity).map(({ pos }) => pos);
    this.effects.tracer(from, along(from, angle, shotLength(from, angle, others)), colours.self);
    this.client.claim(picture, ShootSchema, { ...from, heading: angle }).then(
      (shot) => {
        if (isMessage(shot, ShotSchema)) this.showHit(shot);
      },
      (error: unknown) => {
        if (error instanceof Refusal) this.effects.caption(walker.position, error.code === "rewindBudget" ? "out of rewind budget" : error.reason, colours.bad);
      },
    );
  }

  discovered(scene: string, index: number, how: Discovery): void {
    if (scene !== wilds) return;
    this.readStones();
    this.effects.ring(waypoint(index), colours[how], how === "saved" ? 5 : 3);
    if (how === "saved") this.effects.caption(waypoint(index), `Waystone ${index} saved`, colours.saved);
  }

  hear(event: Message): void {
    if (isMessage(event, SaidSchema)) {
      said(event.channel ? `[${event.channel}] ${event.from}` : event.from, event.text);
    } else if (isMessage(event, FelledSchema)) {
      note(`${event.winner} felled ${event.loser}`);
    } else if (isMessage(event, ShotSchema) && event.shooter !== this.picture.view.entity) {
      this.effects.tracer({ x: event.fromX, z: event.fromZ }, { x: event.toX, z: event.toZ }, colours.shot);
      this.showHit(event);
    }
  }

  /** No callback says that a crash has taken an unsaved waypoint back, so this also runs on a timer. */
  readStones(): void {
    const { unlocked, saved } = this.client.waypoints(wilds);
    this.stones = new Map(unlocked.map((index) => [index, "unlocked"]));
    for (const index of saved) this.stones.set(index, "saved");
  }

  private showHit(shot: Shot): void {
    if (shot.hit !== 0) this.effects.ring({ x: shot.toX, z: shot.toZ }, colours.bad, 1.4);
  }
}
