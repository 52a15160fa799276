import { keyEvent } from '../../store/events';

export const SeriesEvent = {
  Create: keyEvent('ts.create', 'd'),
  Alter: keyEvent('ts.alter', 'd'),
  Add: keyEvent('ts.add', 'd'),
  Compact: keyEvent('ts.add:dest', 'd'),
  Delete: keyEvent('ts.del', 'd'),
  CreateRuleFrom: keyEvent('ts.createrule:src', 'd'),
  CreateRuleTo: keyEvent('ts.createrule:dest', 'd'),
  DeleteRuleFrom: keyEvent('ts.deleterule:src', 'd'),
  DeleteRuleTo: keyEvent('ts.deleterule:dest', 'd'),
  // Redis has these two in the generic class.
  Increment: keyEvent('ts.incrby', 'g'),
  Decrement: keyEvent('ts.decrby', 'g'),
} as const;
