// A client that shows exactly what is on the wire. All strings are byte strings (latin1).

import { once } from 'node:events';
import { connect } from 'node:net';
import { splitWords } from '../../src/base/bytes/quoting';

/** `type` is the frame's first byte. An aggregate has an array of frames as its value, a map a flat one. */
export type Frame = { type: string; value: string | null | Frame[] };

export function encode(words) {
  const parts = words.map((word) => (Buffer.isBuffer(word) ? word : Buffer.from(String(word), 'latin1')));
  const framed = parts.flatMap((part) => [Buffer.from(`$${part.length}\r\n`), part, Buffer.from('\r\n')]);
  return Buffer.concat([Buffer.from(`*${parts.length}\r\n`), ...framed]);
}

/** A frame as a value that is easy to assert on: an error is `{ error }`, and a map a flat array. */
export function plain({ type, value }) {
  if (Array.isArray(value)) return value.map(plain);
  if (type === '-') return { error: value };
  if (type === ':') return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
  return type === '=' ? value.slice(4) : value;
}

/** Yields the number of bytes that it needs next (0 for a line), and returns the frame. */
function* readFrame() {
  const line = yield 0;
  const [type, rest] = [line[0], line.slice(1, -2)];
  if (type === '_' || (rest === '-1' && '$*'.includes(type))) return { type, value: null };
  if ('$='.includes(type)) return { type, value: (yield Number(rest) + 2).slice(0, -2) };
  if (!'*~>%|'.includes(type)) return { type, value: rest };
  const value = [];
  for (let left = Number(rest) * ('%|'.includes(type) ? 2 : 1); left > 0; left--)
    value.push(yield* readFrame());
  return { type, value };
}

export class Wire {
  #chunks = [];
  #buffered = 0;
  #reader = readFrame();
  #needed = this.#reader.next().value;
  #frames = [];
  #taken = 0;
  #waiters = [];
  #isClosed = false;

  constructor(socket) {
    this.socket = socket;
    socket.on('data', (chunk) => this.#receive(chunk));
    socket.on('error', () => {});
    this.closed = new Promise((resolve) => socket.on('close', resolve)).then(() => {
      this.#isClosed = true;
      for (const { reject } of this.#waiters.splice(0)) reject(new Error('The connection closed'));
    });
  }

  static async connect(port, protocol = 2) {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    await once(socket, 'connect');
    const wire = new Wire(socket);
    if (protocol === 3) await wire.call('HELLO', 3);
    return wire;
  }

  send(...words) {
    this.socket.write(encode(words));
  }

  nextFrame(): Promise<Frame> {
    if (this.#taken < this.#frames.length) return Promise.resolve(this.#frames[this.#taken++]);
    [this.#frames, this.#taken] = [[], 0];
    if (this.#isClosed) return Promise.reject(new Error('The connection closed'));
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  async next() {
    return plain(await this.nextFrame());
  }

  frame(...words) {
    this.send(...words);
    return this.nextFrame();
  }

  call(...words) {
    this.send(...words);
    return this.next();
  }

  /** Takes a line as typed in redis-cli. */
  run(line) {
    return this.call(...splitWords(line));
  }

  /** Sends many commands in one write, and returns their replies. */
  async pipeline(commands) {
    this.socket.write(Buffer.concat(commands.map(encode)));
    const replies = [];
    while (replies.length < commands.length) replies.push(await this.next());
    return replies;
  }

  async info(field) {
    return new RegExp(`^${field}:(.*)$`, 'm').exec(await this.call('INFO', 'everything'))?.[1];
  }

  close() {
    this.socket.destroy();
  }

  #receive(chunk) {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return;
    const bytes = Buffer.concat(this.#chunks);
    let at = 0;
    for (;;) {
      const end = this.#needed > 0 ? at + this.#needed : bytes.indexOf('\n', at) + 1;
      if (end === 0 || end > bytes.length) break;
      this.#advance(bytes.toString('latin1', at, end));
      at = end;
    }
    this.#chunks = [bytes.subarray(at)];
    this.#buffered = bytes.length - at;
  }

  #advance(text) {
    let step = this.#reader.next(text);
    if (step.done) {
      if (this.#waiters.length > 0) this.#waiters.shift().resolve(step.value);
      else this.#frames.push(step.value);
      this.#reader = readFrame();
      step = this.#reader.next();
    }
    this.#needed = step.value;
  }
}
