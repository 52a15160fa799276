import { keyEvent } from '../../store/events';

export const StreamEvent = {
  Xadd: keyEvent('xadd', 't'),
  Xdel: keyEvent('xdel', 't'),
  Xtrim: keyEvent('xtrim', 't'),
  Xsetid: keyEvent('xsetid', 't'),
  XgroupCreate: keyEvent('xgroup-create', 't'),
  XgroupSetid: keyEvent('xgroup-setid', 't'),
  XgroupDestroy: keyEvent('xgroup-destroy', 't'),
  XgroupCreateconsumer: keyEvent('xgroup-createconsumer', 't'),
  XgroupDelconsumer: keyEvent('xgroup-delconsumer', 't'),
} as const;
