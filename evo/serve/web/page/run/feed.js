// All that is known of one run, gathered from its updates.
import { follow, get } from "../parts/api.js";

export class Feed {
  constructor(id, signal, where, onChange) {
    Object.assign(this, { id, signal, where, onChange, run: null, talk: null });
    this.forget();
    follow(id, signal, where, (update) => this.take(update));
  }

  forget() {
    Object.assign(this, { generations: [], proposals: [], elites: [], byId: new Map(), inFull: new Map() });
  }

  take(update) {
    const isNews = update.cursor !== this.cursor || JSON.stringify(update.run) !== JSON.stringify(this.run);
    if (update.fresh) this.forget();
    for (const each of update.generations) this.generations[each.generation] = each;
    for (const each of update.proposals) {
      this.proposals[each.index] = each;
      if (each.candidate && !this.byId.has(each.candidate)) this.byId.set(each.candidate, each);
    }
    for (const each of update.elites) {
      this.elites.push(each);
      this.inFull.set(each.candidate, each);
    }
    this.isScored = this.generations.some((each) => each.score != null);
    [this.cursor, this.run] = [update.cursor, update.run ?? this.run];
    if (update.talked) this.listen();
    if (isNews) this.onChange();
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
        this.talk = await get(`runs/${this.id}/talk`);
        this.onChange();
      } catch (error) {
        this.isBehind ||= error.isPassing;
        if (!error.isPassing) this.where.textContent = error.message;
        await new Promise((resolve) => setTimeout(resolve, 1000));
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
