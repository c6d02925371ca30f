import { DocketError } from "../../../core/errors";

/**
 * A network that moves only when it is told to. One task runs at a time, until it ends or waits for the hub, so a seed
 * always gives the same order.
 */
export class Network {
  /** Exchanges under way: a request that has left, with its reply once the hub has made one. */
  flights = [];
  /** Requests that nobody waits for any more, and that may still arrive. */
  strays = [];
  replies = [];

  constructor(hubFetch, observer) {
    Object.assign(this, { hubFetch, observer });
  }

  /** Stands in for `fetch` on a laptop. */
  send(laptop, url, init) {
    return new Promise((resolve, reject) => {
      this.flights.push({ laptop, url, init, task: this.task, resolve, reject });
      this.observer.left(laptop, url, Buffer.from(init.body ?? "").toString());
      this.pause();
    });
  }

  /** Starts a check, or a word to the hub, from one window. */
  async start(window, kind) {
    const task = { window, kind };
    await this.run(task, () =>
      window[kind]()
        .catch((error) => error instanceof DocketError || this.observer.fault(`${kind} threw ${error.stack}`))
        .then(() => this.pause()),
    );
    return task;
  }

  run(task, wake) {
    return new Promise((pause) => {
      Object.assign(this, { task, pause });
      wake();
    });
  }

  async reachHub({ url, init }) {
    const response = await this.hubFetch(url, init);
    return { status: response.status, text: await response.text() };
  }

  /** Moves an exchange on by one leg. */
  async advance(flight) {
    if (flight.reply) return this.answer(flight, flight.reply);
    flight.reply = await this.reachHub(flight);
    this.replies.push(flight);
  }

  answer(flight, reply) {
    this.flights = this.flights.filter((each) => each !== flight);
    this.observer.heard(flight.laptop, JSON.parse(reply.text));
    return this.run(flight.task, () => flight.resolve(new Response(reply.text, { status: reply.status })));
  }

  lose(flight) {
    this.abandon((each) => each === flight);
    return this.run(flight.task, () => flight.reject(new TypeError("fetch failed")));
  }

  abandon(matches) {
    this.strays.push(...this.flights.filter(matches));
    this.flights = this.flights.filter((each) => !matches(each));
  }

  flightOf(task) {
    return this.flights.find((flight) => flight.task === task);
  }
}
