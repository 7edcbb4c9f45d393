"""Makes each comparison once, and finds it again."""

import asyncio
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool

from service.gateway.model_client import ModelClient
from service.gateway.upload import Upload
from service.store import Store
from whatmoved.errors import NotFoundError
from whatmoved.picture import draw_picture
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison


class Comparisons:
    """All but `create` block, so they belong on a worker thread."""

    def __init__(self, store: Store, models: ModelClient) -> None:
        self._store = store
        self._models = models
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def create(self, owner: str, upload: Upload) -> tuple[Comparison, bool]:
        """The comparison, and whether it is new. Equal uploads take turns, so only the first is computed."""
        comparison_id = await run_in_threadpool(upload.content_id)
        async with self._turns.setdefault((owner, comparison_id), asyncio.Lock()):
            if stored := await run_in_threadpool(self._store.get_comparison, owner, comparison_id):
                return stored, False
            comparison, scene = await self._models.compare(upload)
            comparison = comparison.model_copy(update={"id": comparison_id})
            return comparison, await run_in_threadpool(self._store.add_comparison, owner, comparison, scene)

    def get(self, owner: str, comparison_id: str) -> Comparison:
        if (comparison := self._store.get_comparison(owner, comparison_id)) is None:
            raise not_found(comparison_id)
        return comparison

    def with_scene(self, owner: str, comparison_id: str) -> tuple[Comparison, bytes]:
        comparison = self.get(owner, comparison_id)
        if (scene := self._store.get_scene(owner, comparison_id)) is None:
            raise not_found(comparison_id)
        return comparison, scene

    def picture(self, owner: str, comparison_id: str) -> bytes:
        comparison, scene = self.with_scene(owner, comparison_id)
        return draw_picture(comparison, Scene.from_bytes(scene))

    def delete(self, owner: str, comparison_id: str) -> None:
        if not self._store.delete_comparison(owner, comparison_id):
            raise not_found(comparison_id)


def not_found(comparison_id: str) -> NotFoundError:
    return NotFoundError(f"No comparison has the id {comparison_id!r}. GET /v1/comparisons lists them.")
