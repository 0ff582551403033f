//! The server's app, and the client's that --check uses.

use bevy::{prelude::*, state::app::StatesPlugin, time::TimePlugin};
use bevy_replicon::{
    bytes::Bytes,
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
    },
    shared::{replication::registry::ReplicationRegistry, server_entity_map::ServerEntityMap},
};

use crate::{components::Layout, interest::Interest, script::Script};

/// A channel, and the bytes sent on it.
pub type Message = (usize, Bytes);

fn new_app(layout: Layout, plugins: impl PluginGroup) -> App {
    let shared = RepliconSharedPlugin { auth_method: AuthMethod::None };
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, plugins.set(shared)));
    layout.register(&mut app);
    app.finish();
    app
}

pub struct Server {
    pub entities: Vec<Entity>,
    pub connections: Vec<Entity>,
    pub interest: Interest,
    app: App,
    layout: Layout,
    in_range: FilterBit,
}

impl Server {
    pub fn new(script: &Script, layout: Layout) -> Self {
        let plugins = RepliconPlugins
            .set(ServerPlugin::new(PostUpdate))
            .disable::<ClientPlugin>()
            .disable::<ClientMessagePlugin>();
        let mut app = new_app(layout, plugins);
        let world = app.world_mut();
        world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let in_range = world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
            })
        });
        app.update();

        let world = app.world_mut();
        let entities: Vec<_> = script.rows.iter().map(|_| world.spawn(Replicated).id()).collect();
        let connect = |_| {
            let mut connection = world.spawn(ConnectedClient { max_size: 1200 });
            let mut visibility = connection.get_mut::<ClientVisibility>().unwrap();
            for &entity in &entities {
                visibility.set(entity, in_range, false);
            }
            connection.id()
        };
        let connections = (0..script.clients).map(connect).collect();
        Self { entities, connections, interest: Interest::new(script), app, layout, in_range }
    }

    /// The game's own work, which is not timed.
    pub fn play(&mut self, script: &mut Script) {
        for changed in script.play() {
            let mut entity = self.app.world_mut().entity_mut(self.entities[changed]);
            self.layout.write(&mut entity, &script.rows[changed]);
        }
    }

    pub fn replicate(&mut self, script: &Script, tick: usize) {
        let world = self.app.world_mut();
        self.interest.update(script, tick, |client, entity, visible| {
            let mut visibility =
                world.get_mut::<ClientVisibility>(self.connections[client]).unwrap();
            visibility.set(self.entities[entity], self.in_range, visible);
        });
        self.app.update();
    }

    pub fn messages(&mut self) -> Mut<'_, ServerMessages> {
        self.app.world_mut().resource_mut()
    }
}

pub struct Client {
    app: App,
    layout: Layout,
}

impl Client {
    pub fn new(layout: Layout) -> Self {
        let plugins = RepliconPlugins.build().disable::<ServerPlugin>();
        let mut app = new_app(layout, plugins.disable::<ServerMessagePlugin>());
        app.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
        app.update();
        Self { app, layout }
    }

    /// Applies a tick's messages, and returns the answers.
    pub fn receive(&mut self, inbox: &[Message]) -> Vec<Message> {
        let mut messages = self.app.world_mut().resource_mut::<ClientMessages>();
        for (channel, bytes) in inbox {
            messages.insert_received(*channel, bytes.clone());
        }
        self.app.update();
        self.app.world_mut().resource_mut::<ClientMessages>().drain_sent().collect()
    }

    /// Scans the whole world, so that the grid is not trusted.
    pub fn difference(&self, script: &Script, avatar: usize, ids: &[Entity]) -> Option<&str> {
        let world = self.app.world();
        let copies = world.resource::<ServerEntityMap>().to_client();
        ids.iter().enumerate().find_map(|(entity, id)| {
            let within = |radius| script.within(avatar, entity, radius);
            let Some(&copy) = copies.get(id) else {
                return within(script.view_radius).then_some("lacks an entity in view");
            };
            if !within(script.stale_radius) {
                return Some("kept an entity out of view");
            }
            let same = self.layout.holds(world.entity(copy), &script.rows[entity]);
            (!same).then_some("differs from the server")
        })
    }
}
