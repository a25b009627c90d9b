import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "Landfall", template: "%s · Landfall" },
  robots: { index: false },
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  // A page rendered at build time could not carry the content security policy's nonce.
  await connection();
  return (
    <html lang="en">
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
