export interface Song {
  title: string;
  seconds: number;
}

/** The songs of a listening session, played and still to come. */
export class Queue {
  private readonly songs: Song[];
  private position = 0;

  constructor(songs: Song[]) {
    this.songs = [...songs];
  }

  /** The song that is playing, or undefined once the queue has run out. */
  get current(): Song | undefined {
    return this.songs[this.position];
  }

  /** The length of the current song and all that follow it. */
  get secondsLeft(): number {
    return this.songs.slice(this.position).reduce((sum, song) => sum + song.seconds, 0);
  }

  skip(): void {
    this.position = Math.min(this.position + 1, this.songs.length);
  }

  /** Adds a song at the end. If the queue had run out, it starts to play. */
  add(song: Song): void {
    this.songs.push(song);
  }

  /** Takes a song out. If it is the current one, the next starts to play. */
  remove(index: number): void {
    if (this.songs[index] === undefined) {
      throw new RangeError(`there is no song at ${index}`);
    }
    this.songs.splice(index, 1);
  }
}
