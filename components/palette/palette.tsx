"use client";

import { LoaderCircle, Search, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { Fragment, type KeyboardEvent, useEffect, useEffectEvent, useId, useState } from "react";
import { Button } from "@/components/ui/button";
import { Modal } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { MAX_FILTER_TEXT } from "@/lib/jobs/metadata-pairs";
import { searchText } from "./search-text";
import { type Place, usePlaces } from "./use-places";

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

export function Palette({ onClose }: { onClose: () => void }) {
  const router = useRouter();
  const listId = useId();
  const [typed, setTyped] = useState("");
  const [activeHref, setActiveHref] = useState<string>();
  /** Enter was pressed before anything had been found. */
  const [isEntered, setEntered] = useState(false);
  const { places, isSearching, error } = usePlaces(searchText(typed));
  const active = Math.max(
    0,
    places.findIndex(({ href }) => href === activeHref),
  );

  function go({ href }: Place) {
    onClose();
    router.push(href);
  }
  const goToFirst = useEffectEvent(() => places[0] && go(places[0]));
  const isDue = isEntered && places.length > 0;
  useEffect(() => {
    if (isDue) goToFirst();
  }, [isDue]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing) return;
    if (step) setActiveHref(places.at((active + step) % places.length)?.href);
    else if (event.key !== "Enter") return;
    else if (places[active]) go(places[active]);
    else setEntered(true);
    event.preventDefault();
  }

  return (
    <Modal
      aria-label="Go to"
      closedby="any"
      onClose={onClose}
      className="mx-auto mt-4 max-w-xl overflow-hidden sm:mt-[14vh]"
    >
      <div className="flex h-12 items-center gap-2.5 border-b px-4 text-muted">
        {isSearching ? <LoaderCircle className="animate-spin" /> : <Search />}
        <input
          role="combobox"
          aria-label="Job id, customer or page"
          aria-expanded
          aria-controls={listId}
          aria-activedescendant={places[active] && `${listId}-${active}`}
          placeholder="Job id, customer or page"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          maxLength={MAX_FILTER_TEXT}
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            setActiveHref(undefined);
            setEntered(false);
          }}
          onKeyDown={onKeyDown}
          className="h-full min-w-0 flex-1 text-base text-ink outline-none placeholder:text-muted"
        />
        <Button variant="ghost" size="sm" aria-label="Close" onClick={onClose} className="-mr-2">
          <X />
        </Button>
      </div>
      {error && (
        <div className="px-2 pt-2">
          <ErrorNotice error={error} />
        </div>
      )}
      <div
        id={listId}
        role="listbox"
        aria-label="Places"
        aria-busy={isSearching}
        className="h-88 max-h-[60dvh] overflow-y-auto p-2"
      >
        {places.map((place, index) => (
          <Fragment key={place.href}>
            {place.group !== places[index - 1]?.group && (
              <p aria-hidden className="px-2 pt-2 pb-1 font-medium text-muted text-xs first:pt-1">
                {place.group}
              </p>
            )}
            {/* biome-ignore lint/a11y/useKeyWithClickEvents: the box handles the keys */}
            <div
              ref={index === active ? reveal : undefined}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onPointerMove={() => setActiveHref(place.href)}
              onClick={() => go(place)}
              className="flex min-h-9 scroll-mt-9 cursor-pointer items-center gap-2.5 rounded-md px-2 py-1.5 text-dense aria-selected:bg-subtle [&>svg]:text-muted"
            >
              {place.icon} <span className="wrap-anywhere line-clamp-3 sm:line-clamp-1">{place.label}</span>{" "}
              <span className="ml-auto wrap-anywhere max-w-2/5 shrink-0 text-right sm:truncate text-muted text-xs">
                {place.note}
              </span>
            </div>
          </Fragment>
        ))}
      </div>
    </Modal>
  );
}
