import { keyEvent, unwatchedEvent } from '../../store/events';

export const StreamEvent = {
  Xadd: keyEvent('xadd', 't'),
  Xdel: keyEvent('xdel', 't'),
  Xtrim: keyEvent('xtrim', 't'),
  Xsetid: unwatchedEvent('xsetid', 't'),
  XgroupCreate: unwatchedEvent('xgroup-create', 't'),
  /** The same, where it has made the stream too. */
  XgroupMkstream: keyEvent('xgroup-create', 't'),
  XgroupSetid: unwatchedEvent('xgroup-setid', 't'),
  XgroupDestroy: unwatchedEvent('xgroup-destroy', 't'),
  XgroupCreateconsumer: unwatchedEvent('xgroup-createconsumer', 't'),
  XgroupDelconsumer: unwatchedEvent('xgroup-delconsumer', 't'),
} as const;
