import { keyEvent } from '../../store/events';

export const GeoEvent = {
  Geosearchstore: keyEvent('geosearchstore', 'z'),
  Georadiusstore: keyEvent('georadiusstore', 'z'),
} as const;
