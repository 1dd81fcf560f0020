from sqlalchemy import select


async def rows(store, table):
    async with store.read() as session:
        return (await session.scalars(select(table).order_by(table.id))).all()
