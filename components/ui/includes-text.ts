export const includesText = (text: string, part: string) => text.toLowerCase().includes(part.toLowerCase());
