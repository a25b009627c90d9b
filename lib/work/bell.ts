/** Ends a wait early. A ring that nobody waited for ends the next wait. */
export class Bell {
  hasRung = false;
  private answer?: () => void;

  ring = (): void => {
    this.hasRung = true;
    this.answer?.();
  };

  async wait(limitMs: number): Promise<void> {
    if (!this.hasRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.answer = resolve;
        timer = setTimeout(resolve, limitMs);
      });
      clearTimeout(timer);
    }
    this.hasRung = false;
  }
}
