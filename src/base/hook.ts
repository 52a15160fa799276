/**
 * A place where higher layers listen. A feature listens only while it is on, so callers on the hot path test
 * `active` first and pay one branch for all that is off.
 */
export class Hook<Parameters extends unknown[] = []> {
  active = false;
  // Replaced, never changed, so that a listener may leave while the hook is emitting.
  private listeners: readonly ((...parameters: Parameters) => void)[] = [];

  add(listener: (...parameters: Parameters) => void): void {
    this.toggle(listener, true);
  }

  /** Makes the listener present or absent; repeating either is harmless. */
  toggle(listener: (...parameters: Parameters) => void, present: boolean): void {
    if (this.listeners.includes(listener) === present) return;
    this.listeners = present ? [...this.listeners, listener] : this.listeners.filter((it) => it !== listener);
    this.active = this.listeners.length > 0;
  }

  emit(...parameters: Parameters): void {
    const { listeners } = this;
    for (let i = 0; i < listeners.length; i++) listeners[i](...parameters);
  }
}
