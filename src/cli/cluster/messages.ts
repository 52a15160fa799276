// What the launcher and its nodes tell each other. Settings go this way too, so no password is on a command line.

export type SettingList = readonly (readonly [name: string, value: unknown])[];

export interface Whereabouts {
  readonly id: string;
  readonly host: string;
  /** Each is 0 if it is not open. */
  readonly port: number;
  readonly tlsPort: number;
  readonly busPort: number;
}

export type Order =
  | { readonly kind: 'start'; readonly name: string; readonly settings: SettingList }
  | { readonly kind: 'join'; readonly nodes: readonly Whereabouts[] }
  | { readonly kind: 'stop'; readonly signal: 'SIGINT' | 'SIGTERM' };

export type Report =
  | { readonly kind: 'listening'; readonly whereabouts: Whereabouts }
  | { readonly kind: 'joined' }
  | { readonly kind: 'failed'; readonly reason: string };
