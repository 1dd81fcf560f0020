FROM python:3.11-slim

# llama.cpp needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir -c requirements-dev.txt '.[postgres]'

RUN useradd --create-home deskmate && install --directory --owner deskmate --mode 700 /data
USER deskmate
WORKDIR /home/deskmate
ENV DESKMATE_HOME=/data
VOLUME /data
ENTRYPOINT ["deskmate"]
CMD ["run"]
