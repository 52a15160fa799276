import { SeriesEvent } from '../events';
import { relabel } from '../labels/lookup';
import { allOrNothing, refusal, writeSeries } from './common';
import { createSeries } from './creation';
import { applyDefinition, readDefinition } from './options';
import { Words } from './words';

const EXISTS = refusal('key already exists');

export const create = allOrNothing((client, args, context) => {
  const { db, reply } = client;
  const definition = readDefinition(new Words(args, 2));
  if (db.writeAny(args.key(1))) throw EXISTS;
  db.changed(createSeries(client, args.key(1), definition, context, false), SeriesEvent.Create);
  reply.ok();
});

export const alter = allOrNothing(({ db, reply }, args) => {
  const definition = readDefinition(new Words(args, 2));
  const series = writeSeries(db, args.key(1));
  if (definition.labels) relabel(db, series, definition.labels);
  series.configure(applyDefinition(definition, series));
  db.changed(series, SeriesEvent.Alter);
  reply.ok();
});
