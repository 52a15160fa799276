import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { writeStructure } from '../../engine/shared/structured-reply';
import type { Args } from '../../resp/args';
import { Marker } from '../../resp/writer';
import type { Host } from './host';

const NO_PUSH = new ReplyError('ERR RESP2 is not supported by this command');
const NUMBERS = [0, 1, 2];

/** Client libraries test their decoders against these very values. */
const SAMPLES: Readonly<Record<string, (client: Client, engine: Host) => void>> = {
  string: ({ reply }) => reply.text('Hello World'),
  integer: ({ reply }) => reply.integer(12345),
  // biome-ignore lint/suspicious/noApproximativeNumericConstant: the value is part of the protocol.
  double: ({ reply }) => reply.double(3.141),
  bignum: ({ reply }) => reply.bigNumber('1234567999999999999999999999999999999'),
  null: ({ reply }) => reply.nil(),
  array: ({ reply }) => writeStructure(reply, NUMBERS),
  set: ({ reply }) => writeStructure(reply, new Set(NUMBERS)),
  map({ reply }) {
    reply.map(NUMBERS.length);
    for (const number of NUMBERS) {
      reply.integer(number);
      reply.boolean(number === 1);
    }
  },
  attrib({ reply }) {
    if (reply.protocol === 3) {
      reply.header(Marker.Attribute, 1);
      reply.text('key-popularity');
      writeStructure(reply, ['key:123', 90]);
    }
    reply.text('Some real reply following the attribute');
  },
  push(client, engine) {
    if (client.reply.protocol === 2) throw NO_PUSH;
    client.reply.text('Some real reply following the push reply');
    const pushes = engine.dispatcher.pushesTo(client);
    pushes.push(2);
    pushes.text('server-cpu-usage');
    pushes.integer(42);
  },
  verbatim: ({ reply }) => reply.verbatim('This is a verbatim\nstring'),
  true: ({ reply }) => reply.boolean(true),
  false: ({ reply }) => reply.boolean(false),
};

export function debugProtocol(client: Client, args: Args, engine: Host): void {
  const name = args.text(2).toLowerCase();
  if (Object.hasOwn(SAMPLES, name)) return SAMPLES[name](client, engine);
  const names = Object.keys(SAMPLES).join('|');
  throw new ReplyError(`ERR Wrong protocol type name. Please use one of the following: ${names}`);
}
