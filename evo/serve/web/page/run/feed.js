// All that is known of one run, gathered from its updates.
import { follow, getPatiently } from "../parts/api.js";

export class Feed {
  /** As the server last gave them; null until then. */
  run = null;
  talk = null;
  /** Why nothing can be learned of the run, if that is so. */
  failure = null;

  constructor(id, signal, onChange) {
    this.id = id;
    this.signal = signal;
    this.onChange = onChange;
    this.forget();
    follow(
      id,
      signal,
      (update) => this.take(update),
      (error) => this.fail(error),
    );
  }

  forget() {
    this.talk = null;
    this.generations = [];
    this.proposals = [];
    this.elites = [];
    this.byId = new Map(); // The first proposal of each candidate.
    this.inFull = new Map(); // The elites, by candidate.
  }

  fail(error) {
    if (error.isPassing) return;
    this.failure = error;
    this.onChange();
  }

  take(update) {
    const isSame = update.cursor === this.cursor && JSON.stringify(update.run) === JSON.stringify(this.run);
    if (isSame && !this.failure) return;
    this.failure = null;
    if (update.fresh) this.forget();
    for (const each of update.generations) this.generations[each.generation] = each;
    for (const each of update.proposals) {
      this.proposals[each.index] = each;
      const isFirst = each.index <= (this.byId.get(each.candidate)?.index ?? Infinity);
      if (each.candidate && isFirst) this.byId.set(each.candidate, each);
    }
    for (const each of update.elites) {
      this.elites.push(each);
      this.inFull.set(each.candidate, each);
    }
    this.isScored = this.generations.some((each) => each.score != null);
    this.cursor = update.cursor;
    this.run = update.run ?? this.run;
    if (update.talked) this.listen();
    this.onChange();
  }

  /** The run as a request has just left it. */
  know(run) {
    this.run = run;
    this.onChange();
  }

  /** Fetches the plan, the debate and the board; once at a time, so that an older answer never wins. */
  async listen() {
    this.isBehind = true;
    if (this.isListening) return;
    this.isListening = true;
    while (this.isBehind && !this.signal.aborted) {
      this.isBehind = false;
      try {
        this.talk = await getPatiently(this.signal, `runs/${this.id}/talk`);
        this.onChange();
      } catch (error) {
        this.fail(error);
      }
    }
    this.isListening = false;
  }

  /** What the search maximises, of a generation or an elite. */
  merit(of) {
    return this.isScored ? of.score : of.fitness;
  }

  /** The same of a proposal; null if the cascade never got that far. An elite has had a full run. */
  value(proposal) {
    const elite = this.inFull.get(proposal.candidate);
    return elite ? this.merit(elite) : proposal.rejected ? null : this.merit(proposal);
  }
}
