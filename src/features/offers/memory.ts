export interface MemoryOffer {
  /** How much more the machine or container can give. */
  systemHeadroom(): number;
}
